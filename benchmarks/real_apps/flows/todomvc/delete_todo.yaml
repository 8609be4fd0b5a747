web:
  url: ${APP_URL}/
tasks:
  - name: remove a todo
    flow:
      - aiAction: add Apples, Bread and Cheese to the list
      - aiHover: the Bread row
      - aiTap: the x at the end of the Bread row
      - aiAssert: Bread is gone, while Apples and Cheese are still there
      - aiAssert: the counter shows 2 items left
