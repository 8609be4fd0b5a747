web:
  url: ${APP_URL}/coloc/
tasks:
  - name: raise amount
    flow:
      - aiInput: the "Code d’accès" field
        value: ${PROJECT_CODE}
      - aiKeyboardPress: Enter
      - aiAction: Erhöhe den Betrag der Rechnung „Internet“ um 5
