<apply xmlns="urn:example:loans"><id>17</id><amount>2500</amount></apply>
