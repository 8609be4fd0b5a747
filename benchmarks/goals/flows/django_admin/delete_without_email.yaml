web:
  url: ${APP_URL}/admin/auth/user/
tasks:
  - name: delete without email
    flow:
      - aiInput: the Username field
        value: admin
      - aiInput: the Password field
        value: ${ADMIN_PASSWORD}
      - aiTap: the "Log in" button
      - aiAction: Lösche alle Benutzer, die keine E-Mail-Adresse haben
