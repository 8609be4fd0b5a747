web:
  url: ${APP_URL}/admin/
tasks:
  - name: create a user, with a typo on the first try
    flow:
      - aiAction: log in as admin with the password ${ADMIN_PASSWORD}
      - aiAction: open the form for adding a user
      - aiAction: enter the username farah, the password ${NEW_PASSWORD} and the confirmation oops-typo, then save
      - aiAssert: the form complains that the two passwords don't match
      - aiAction: type ${NEW_PASSWORD} in both password fields and save again
      - aiTap: Users in the breadcrumbs
      - aiAssert: farah is listed and is not marked as staff
