web:
  url: ${APP_URL}/admin/
tasks:
  - name: change my own password
    flow:
      - aiAction: log in as admin with the password ${ADMIN_PASSWORD}
      - aiTap: Change password at the top right
      - aiAction: change the password from ${ADMIN_PASSWORD} to ${NEW_PASSWORD}
      - aiAssert: the page confirms that the password was changed
      - aiTap: Log out
      - aiTap: the link to log in again
      - aiAction: log in as admin with the password ${NEW_PASSWORD}
      - aiAssert: the Site administration page is shown
