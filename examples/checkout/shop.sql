CREATE TABLE customers (id TEXT PRIMARY KEY, name TEXT NOT NULL, card TEXT NOT NULL);
INSERT INTO customers VALUES
  ('0017', 'North Bakery', 'card-17'),
  ('0023', 'Harbour Books', 'card-23'),
  ('0042', 'Corner Garage', 'expired-42'),
  ('0058', 'Hill Farm', 'unreachable-58');
