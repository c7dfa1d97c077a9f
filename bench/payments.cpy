       01  PAYMENT.
           05  PAYMENT-ID  PIC 9(9) COMP.
           05  ACCOUNT     PIC X(14).
           05  PAYEE       PIC X(24).
           05  REGION      PIC X(3).
           05  AMOUNT      PIC S9(11)V99 COMP-3.
           05  CURRENCY-ID PIC X(3).
           05  DUE         PIC 9(8).
