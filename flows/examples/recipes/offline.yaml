# The network is put back when the flow ends, however it ends.
android:
  launch: lab://surroundings
tasks:
  - name: the app notices the network
    flow:
      - setDevice: {network: off}
      - aiAssert: the text "You are offline" is visible
      - aiAction: go back online
      - aiAssert: the text "You are online" is visible
