web:
  url: ${APP_URL}/
tasks:
  - name: complete purchases
    flow:
      - javascript: void Object.assign(localStorage, JSON.parse(${STORAGE}))
      - Reload:
      - aiAction: mark every todo that starts with "Buy" as done
