web:
  url: ${APP_URL}/
tasks:
  - name: supprimer une facture
    flow:
      - aiAction: log in to the project coloc with the code ${PROJECT_CODE}
      - aiWaitFor: the list of bills is shown
      - aiAction: supprimer la facture Électricité, en confirmant si on le demande
      - aiAssert: a notification says the bill was deleted
      - aiAssert: il ne reste que les factures Internet et Courses
