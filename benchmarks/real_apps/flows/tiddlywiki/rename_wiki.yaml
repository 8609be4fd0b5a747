web:
  url: ${APP_URL}/
tasks:
  - name: change the wiki's title
    flow:
      - aiString: the big title of the wiki at the top of the sidebar
        name: old_title
      - aiTap: the cog that opens the control panel
      - aiAction: set the title of this TiddlyWiki to Field journal and its subtitle to Spring edition
      - aiAction: close the control panel
      - aiAssert: the sidebar's heading is Field journal rather than ${old_title}
      - aiAssert: the subtitle under it reads Spring edition
