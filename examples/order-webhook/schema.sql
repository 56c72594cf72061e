create table orders (
  id numeric(19) primary key,
  customer numeric(19) not null,
  total numeric(12, 2) not null
);
