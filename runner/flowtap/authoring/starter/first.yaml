# yaml-language-server: $schema=../.flowtap-schemas/flow.schema.json
# Rules understand these steps, so they need no model. Put your own app and steps in their place.
android: {}
tasks:
  - name: find the battery settings
    flow:
      - terminate: com.android.settings
      - launch: com.android.settings
      - aiAct: scroll to "Battery" and tap it
      - aiAssert: the text "Battery Saver" is visible
