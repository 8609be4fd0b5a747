web:
  url: ${APP_URL}/coloc/
tasks:
  - name: delete by payer
    flow:
      - aiInput: the "Code d’accès" field
        value: ${PROJECT_CODE}
      - aiKeyboardPress: Enter
      - aiAction: Lösche alle Rechnungen, die Bastien bezahlt hat
