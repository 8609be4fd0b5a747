web:
  url: ${APP_URL}/
tasks:
  - name: add daily report
    flow:
      - javascript: void Object.assign(localStorage, JSON.parse(${STORAGE}))
      - Reload:
      - aiAction: 添加一条待办“日报 YYYY-MM-DD”，日期填今天
