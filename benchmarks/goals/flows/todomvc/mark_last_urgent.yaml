web:
  url: ${APP_URL}/
tasks:
  - name: mark last urgent
    flow:
      - javascript: void Object.assign(localStorage, JSON.parse(${STORAGE}))
      - Reload:
      - aiAction: 在最后一条待办的标题末尾加上“-urgent”并保存
