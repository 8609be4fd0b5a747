web:
  url: ${APP_URL}/
tasks:
  - name: remove a colleague who has left
    flow:
      - aiAction: sign in as anna with the password ${TRACKER_PASSWORD}
      - aiTap: Benutzerliste
      - aiAssert: six users are listed, and clara is one of them
      - aiTap: the entfernen button in clara's row
      - aiAssert: a success message says that the user was removed
      - aiAssert: clara is no longer in the table, while bernd and dieter still are
      - aiAction: log out, then try to sign in as clara with the password ${TRACKER_PASSWORD}
      - aiAssert: the login is refused with an error message
