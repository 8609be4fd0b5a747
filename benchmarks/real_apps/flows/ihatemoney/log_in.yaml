web:
  url: ${APP_URL}/
tasks:
  - name: se connecter avec un mauvais code, puis le bon
    flow:
      - aiInput: le champ Identifiant du projet
        value: coloc
      - aiInput: the Code d’accès field of the login form
        value: mauvais-code
      - aiTap: Se connecter
      - aiAssert: un message indique que le code n’est pas correct
      - aiAction: réessayer avec le code ${PROJECT_CODE}
      - aiAssert: the bills are listed newest first, Internet, then Électricité, then Courses
