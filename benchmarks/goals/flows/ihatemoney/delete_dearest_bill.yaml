web:
  url: ${APP_URL}/coloc/
tasks:
  - name: delete dearest bill
    flow:
      - aiInput: the "Code d’accès" field
        value: ${PROJECT_CODE}
      - aiKeyboardPress: Enter
      - aiAction: delete the most expensive bill
