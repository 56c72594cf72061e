<deploy xmlns="http://www.apache.org/ode/schemas/dd/2007/03" xmlns:d="urn:desk">
  <process name="d:Desk">
    <provide partnerLink="client"><service name="d:Desk" port="Soap"/></provide>
    <invoke partnerLink="partner"><service name="d:Partner" port="Soap"/></invoke>
  </process>
</deploy>
