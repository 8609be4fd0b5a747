android:
  launch: com.example.shop
tasks:
  - name: only the right password signs in
    flow:
      - aiAction: go to the account page
      - aiAction: try to sign in as buyer@shop.example with the password wrong, which should be refused
      - aiAssert: an error says that the email or password is incorrect
      - aiAction: sign in again, with the password ${SHOP_PASSWORD:-open-sesame}
      - aiAssert: I am signed in as buyer@shop.example
