create table products (
  sku text primary key,
  name text not null,
  price numeric(12, 2) not null check (price >= 0),
  stock bigint
);

-- After a crash this may be called twice, and the second call does nothing.
create procedure swap_products() language plpgsql as $$
begin
  if to_regclass('products_next') is not null then
    drop table products;
    alter table products_next rename to products;
  end if;
end $$;
