web:
  url: ${APP_URL}/admin/auth/group/
tasks:
  - name: next sprint
    flow:
      - aiInput: the Username field
        value: admin
      - aiInput: the Password field
        value: ${ADMIN_PASSWORD}
      - aiTap: the "Log in" button
      - aiAction: add a group for the next sprint, named like the others and numbered one above the highest
