# The order number is new on every run. The query reads it afresh, and the last check uses it.
android:
  launch: com.example.shop
setup:
  - clearData: com.example.shop
tasks:
  - name: place an order
    flow:
      - aiAction: add the Vista Watch to the cart and go to the checkout
      - aiAction: deliver to Test Buyer at 1 Test Street, on 14 April 2027
      - aiTap: Place order
      - aiString: the order number
        name: order
  - name: find it again
    flow:
      - aiTap: View my orders
      - aiAssert: order ${order} is listed, and it is for the Vista Watch
