web:
  url: ${APP_URL}/
tasks:
  - name: open and close tiddlers
    flow:
      - aiAction: from the Welcome tiddler, open Pancakes and then Bike repair
      - aiTap: the close button on the Pancakes tiddler
      - aiAssert: the sidebar's Open tab lists Welcome and Bike repair, and not Pancakes
      - aiTap: the close all button in the sidebar
      - aiAssert: no tiddler is open any more
