CREATE TABLE invoices (
  number INTEGER PRIMARY KEY,
  order_id TEXT NOT NULL UNIQUE,
  customer TEXT NOT NULL,
  amount NUMERIC NOT NULL,
  charge TEXT NOT NULL
);
