web:
  url: ${APP_URL}/
tasks:
  - name: corriger un montant
    flow:
      - aiAction: se connecter au projet coloc avec le code ${PROJECT_CODE}
      - aiTap: l’icône de modification de la facture Internet
      - aiInput: le montant
        value: "60"
      - aiTap: le bouton Valider
      - aiAssert: il y a une seule facture Internet, et son montant est 60
      - aiAssert: le solde de Chloé est de -15
