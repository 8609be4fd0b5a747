web:
  url: ${APP_URL}/admin/
tasks:
  - name: change a user's details
    flow:
      - aiAction: sign in with username admin and password ${ADMIN_PASSWORD}
      - aiAction: go to Users and open bruno
      - aiInput: Last name
        value: Novak
      - aiInput: the email address field
        value: b.novak@example.org
      - aiScroll: the page
        direction: down
      - aiTap: the Save button
      - aiAssert: bruno's row shows the email b.novak@example.org
      - aiAssert: bruno's first name is Bruno and his last name is Novak
