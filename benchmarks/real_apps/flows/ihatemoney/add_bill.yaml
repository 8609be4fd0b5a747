web:
  url: ${APP_URL}/
tasks:
  - name: ajouter une facture
    flow:
      - aiAction: se connecter au projet coloc avec le code ${PROJECT_CODE}
      - aiTap: le bouton Nouvelle facture
      - aiWaitFor: la fenêtre d’ajout de facture est ouverte
      - aiInput: le champ Quoi ?
        value: Pizzas
      - aiAction: choisir Bastien comme payeur, saisir un montant de 48 et valider
      - aiAssert: un message confirme que la facture a bien été ajoutée
      - aiAssert: la liste contient une facture Pizzas de 48 payée par Bastien
