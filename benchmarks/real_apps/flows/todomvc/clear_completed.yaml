web:
  url: ${APP_URL}/
tasks:
  - name: finish everything, reopen one, clear the rest
    flow:
      - aiAction: add three todos called Pack bags, Lock door and Feed cat
      - aiTap: the arrow that marks all todos as complete
      - aiAssert: 0 items left
      - aiAction: untick Feed cat, then clear the completed todos
      - aiAssert: the list holds just Feed cat
