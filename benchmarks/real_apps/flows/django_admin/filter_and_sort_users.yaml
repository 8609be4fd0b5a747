web:
  url: ${APP_URL}/admin/
tasks:
  - name: filter staff and sort them
    flow:
      - aiAction: log in as admin with the password ${ADMIN_PASSWORD} and go to the users
      - aiTap: Yes under the staff status filter
      - aiAssert: the table has exactly three users, admin, alice and carla
      - aiTap: the Last name column header
      - aiAssert: carla comes before alice in the table
