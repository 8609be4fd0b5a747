android:
  launch: shop://cart
tasks:
  - name: deliver end of month
    flow:
      - aiTap: '"Checkout"'
      - aiAction: 把送货日期改成本月最后一天
