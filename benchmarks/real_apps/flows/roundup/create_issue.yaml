web:
  url: ${APP_URL}/
tasks:
  - name: eine neue Aufgabe anlegen
    flow:
      - aiAction: als anna mit dem Passwort ${TRACKER_PASSWORD} anmelden
      - aiTap: „neuer Eintrag“ im Kasten Aufgaben
      - aiInput: das Feld Titel
        value: Beamer im Besprechungsraum flackert
      - aiAction: als Priorität „Fehler (dringend)“ wählen und die Aufgabe dieter zuweisen
      - aiTap: der Knopf zum Absenden des Formulars
      - aiAssert: eine grüne Meldung bestätigt, dass die Aufgabe mit der Nummer 7 angelegt wurde
      - aiTap: alle anzeigen
      - aiAssert: die Beamer-Aufgabe steht in der Gruppe „Fehler (dringend)“
      - aiAssert: in der Zeile der Beamer-Aufgabe steht dieter unter Zugewiesen und anna unter Ersteller
