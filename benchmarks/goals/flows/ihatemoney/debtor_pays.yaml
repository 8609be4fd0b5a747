web:
  url: ${APP_URL}/coloc/
tasks:
  - name: debtor pays
    flow:
      - aiInput: the "Code d’accès" field
        value: ${PROJECT_CODE}
      - aiKeyboardPress: Enter
      - aiAction: 新增一笔金额为 30 的账单“Pizza”，付款人选目前欠钱最多的人
