web:
  url: ${APP_URL}/
tasks:
  - name: complete first open
    flow:
      - javascript: void Object.assign(localStorage, JSON.parse(${STORAGE}))
      - Reload:
      - aiAction: Hake die oberste noch offene Aufgabe ab
