web:
  url: ${APP_URL}/
tasks:
  - name: a bill for two people only
    flow:
      - aiAction: log in to the project coloc with the code ${PROJECT_CODE}
      - aiAction: start a new bill for Cinéma, 24, paid by Chloé
      - aiAction: under Pour qui, untick Amélie and Bastien
      - aiTap: Valider
      - aiAssert: the Cinéma bill is for Chloé and Denis only
      - aiAssert: Denis's balance in the sidebar is -12
