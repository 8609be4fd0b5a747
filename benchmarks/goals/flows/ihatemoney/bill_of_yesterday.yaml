web:
  url: ${APP_URL}/coloc/
tasks:
  - name: bill of yesterday
    flow:
      - aiInput: the "Code d’accès" field
        value: ${PROJECT_CODE}
      - aiKeyboardPress: Enter
      - aiAction: add a bill "Taxi" of 18, paid by Chloé and dated yesterday
