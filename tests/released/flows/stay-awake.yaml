android:
  launch: com.android.settings
tasks:
  - name: a switch stays on
    flow:
      - aiAction: find Developer options under System, and keep the screen awake while charging
      - aiAction: leave Developer options and open it again
      - aiAssert: Stay awake is on and OEM unlocking is off
