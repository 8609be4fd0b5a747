web:
  url: ${APP_URL}/admin/
tasks:
  - name: delete two users at once
    flow:
      - aiAction: log in as admin with the password ${ADMIN_PASSWORD}, then open the user list
      - aiTap: the checkbox in dmitri's row
      - aiTap: the checkbox next to erin
      - aiAction: run the action that deletes the selected users, and confirm
      - aiAssert: the success message says 2 users were deleted
      - aiAssert: the table lists admin, alice, bruno and carla, and nobody else
