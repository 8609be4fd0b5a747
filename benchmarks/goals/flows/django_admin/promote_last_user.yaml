web:
  url: ${APP_URL}/admin/auth/user/
tasks:
  - name: promote last user
    flow:
      - aiInput: the Username field
        value: admin
      - aiInput: the Password field
        value: ${ADMIN_PASSWORD}
      - aiTap: the "Log in" button
      - aiAction: give the last user in the list staff status and save
