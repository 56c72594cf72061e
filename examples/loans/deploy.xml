<deploy xmlns="http://www.apache.org/ode/schemas/dd/2007/03" xmlns:l="urn:example:loans">
  <process name="l:Loan">
    <provide partnerLink="client"><service name="l:Loans" port="Soap"/></provide>
  </process>
</deploy>
