web:
  url: ${APP_URL}/admin/
tasks:
  - name: add a group
    flow:
      - aiAction: log in as admin with the password ${ADMIN_PASSWORD}
      - aiTap: the Groups link
      - aiTap: the Add group button
      - aiInput: the name field
        value: Reviewers
      - aiKeyboardPress: Enter
      - aiAssert: a message says the group was added successfully
      - aiAssert: Reviewers appears in the list of groups
