web:
  url: ${APP_URL}/
tasks:
  - name: find a tiddler by a word in its text
    flow:
      - aiInput: the search box in the sidebar
        value: basil
      - aiWaitFor: the search results have dropped down
      - aiAssert: the results are Garden plan and Tomato soup, with 2 matches reported
      - aiTap: Tomato soup in the search results
      - aiAssert: the Tomato soup tiddler is open and says to simmer for 20 minutes
