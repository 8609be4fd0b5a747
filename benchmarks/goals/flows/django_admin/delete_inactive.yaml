web:
  url: ${APP_URL}/admin/auth/user/
tasks:
  - name: delete inactive
    flow:
      - aiInput: the Username field
        value: admin
      - aiInput: the Password field
        value: ${ADMIN_PASSWORD}
      - aiTap: the "Log in" button
      - aiAction: delete all inactive users
