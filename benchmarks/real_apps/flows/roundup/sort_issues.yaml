web:
  url: ${APP_URL}/
tasks:
  - name: die Aufgabenliste umsortieren
    flow:
      - aiAssert: die Liste ist nach Priorität gruppiert, die kritischen Fehler zuerst und die Wünsche zuletzt
      - aiAction: unter der Liste bei Gruppieren „- nichts -“ statt Priorität einstellen
      - aiAction: nach id sortieren, und zwar absteigend
      - aiTap: Aktualisieren
      - aiAssert: die IDs stehen in der Reihenfolge 6, 4, 3, 2, 1
      - aiAssert: zwischen den Aufgaben gibt es keine Gruppenüberschriften mehr
