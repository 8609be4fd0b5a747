web:
  url: ${APP_URL}/
tasks:
  - name: tag a tiddler
    flow:
      - aiAction: open Garden plan and switch it to edit mode
      - aiInput: the tag name field
        value: Recipes
      - aiTap: the add button next to the tag field
      - aiAction: finish editing, keeping the changes
      - aiAssert: Garden plan carries both the Outdoors and Recipes tags
      - aiTap: the Recipes tag on Garden plan
      - aiAssert: the tag's dropdown lists Garden plan, Pancakes and Tomato soup
