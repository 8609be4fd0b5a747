web:
  url: ${APP_URL}/
tasks:
  - name: delete a tiddler
    flow:
      - aiAction: open Bike repair from the Welcome tiddler and start editing it
      - aiAction: delete this tiddler and accept the confirmation
      - aiAssert: Welcome is the only tiddler open
      - aiTap: the Recent tab
      - aiAssert: the Recent list has Pancakes, Tomato soup and Garden plan but not Bike repair
