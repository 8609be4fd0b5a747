web:
  url: ${APP_URL}/admin/
tasks:
  - name: search users by last name
    flow:
      - aiAction: log in as admin with the password ${ADMIN_PASSWORD}
      - aiTap: Users
      - aiInput: the search box above the table
        value: Keller
      - aiTap: the Search button
      - aiAssert: only bruno and erin are listed
      - aiAssert: it says 2 results out of 6 total
