web:
  url: ${APP_URL}/admin/
tasks:
  - name: delete one group
    flow:
      - aiAction: log in as admin with the password ${ADMIN_PASSWORD}
      - aiAction: open the Interns group from the list of groups
      - aiTap: the red Delete button
      - aiAssert: the page asks whether to delete the group Interns
      - aiTap: Yes, I'm sure
      - aiAssert: the only groups left are Editors and Support
