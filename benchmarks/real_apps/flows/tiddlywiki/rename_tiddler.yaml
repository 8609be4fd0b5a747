web:
  url: ${APP_URL}/
tasks:
  - name: rename a tiddler
    flow:
      - aiTap: the Pancakes link in the Welcome tiddler
      - aiTap: the edit button of the Pancakes tiddler
      - aiAction: change the title to Crepes and confirm the changes
      - aiAssert: the Crepes tiddler says Whisk flour, eggs and milk
      - aiTap: Recent
      - aiAssert: the sidebar's list has Crepes and no longer has Pancakes
