web:
  url: ${APP_URL}/admin/auth/user/
tasks:
  - name: swap names
    flow:
      - aiInput: the Username field
        value: admin
      - aiInput: the Password field
        value: ${ADMIN_PASSWORD}
      - aiTap: the "Log in" button
      - aiAction: 把用户 bruno 的名和姓对调，然后保存
