web:
  url: ${APP_URL}/
tasks:
  - name: ajouter une participante
    flow:
      - aiAction: ouvrir le projet coloc, dont le code est ${PROJECT_CODE}
      - aiInput: le champ pour ajouter un participant
        value: Élodie
      - aiTap: le bouton Ajouter à côté du champ
      - aiAssert: Élodie figure parmi les participants avec un solde nul
      - aiTap: Nouvelle facture
      - aiAssert: the new bill dialog has a ticked checkbox for Élodie
