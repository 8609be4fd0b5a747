web:
  url: ${APP_URL}/
tasks:
  - name: delete overdue
    flow:
      - javascript: void Object.assign(localStorage, JSON.parse(${STORAGE}))
      - Reload:
      - aiAction: delete the todos that were due before today
