web:
  url: ${APP_URL}/coloc/
tasks:
  - name: redate oldest
    flow:
      - aiInput: the "Code d’accès" field
        value: ${PROJECT_CODE}
      - aiKeyboardPress: Enter
      - aiAction: change the date of the oldest bill to today
