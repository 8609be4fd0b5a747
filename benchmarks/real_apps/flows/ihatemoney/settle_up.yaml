web:
  url: ${APP_URL}/
tasks:
  - name: qui rembourse qui
    flow:
      - aiAction: se connecter au projet coloc avec le code ${PROJECT_CODE}
      - aiTap: l’onglet Remboursements
      - aiAssert: Bastien doit payer 20 à Amélie, et Chloé doit payer 35 à Amélie
      - aiTap: Statistiques in the top bar
      - aiAssert: Amélie a payé 120 et dépensé 65
