import type { EndpointAddress, Endpoints } from 'kubernetes-types/core/v1';
import type { Endpoint, EndpointSlice } from 'kubernetes-types/discovery/v1';
import { quote } from '../../../../core/text';
import type { Field } from '../../field';
import { checkPort, checkProtocol, checkRoutableIp, familyOf } from './addresses';
import {
  checkDistinct,
  checkFormat,
  checkLength,
  DNS_LABEL,
  DOMAIN,
  each,
  LABEL_VALUE,
  need,
  needChoice,
  QUALIFIED_NAME,
  SUBDOMAIN,
} from './values';

export function checkEndpoints({ subsets }: Endpoints, root: Field): void {
  each(subsets, root.at('subsets'), ({ addresses, notReadyAddresses, ports = [] }, field) => {
    if (!notReadyAddresses?.length) need(addresses, field.at('addresses'), 'Give addresses or notReadyAddresses.');
    each(addresses, field.at('addresses'), checkAddress);
    each(notReadyAddresses, field.at('notReadyAddresses'), checkAddress);
    each(ports, field.at('ports'), ({ name, port, protocol, appProtocol }, place) => {
      if (ports.length > 1) need(name, place.at('name'), 'Name every port where there are several.');
      checkFormat(name || undefined, DNS_LABEL, place.at('name'));
      checkPort(port ?? 0, place.at('port'));
      checkProtocol(protocol || undefined, place.at('protocol'));
      checkFormat(appProtocol, QUALIFIED_NAME, place.at('appProtocol'));
    });
  });
}

function checkAddress({ ip, hostname, nodeName }: EndpointAddress, field: Field): void {
  checkRoutableIp(ip ?? '', field.at('ip'));
  checkFormat(hostname || undefined, DNS_LABEL, field.at('hostname'));
  checkFormat(nodeName, SUBDOMAIN, field.at('nodeName'));
}

export function checkEndpointSlice({ addressType, endpoints, ports }: EndpointSlice, root: Field): void {
  needChoice(addressType, ['IPv4', 'IPv6', 'FQDN'], root.at('addressType'));
  checkLength(endpoints, 1000, root.at('endpoints'));
  each(endpoints, root.at('endpoints'), (endpoint, field) => checkEndpoint(endpoint, addressType, field));
  checkDistinct(ports, root.at('ports'), ({ name = '' }) => name, 'name');
  each(ports, root.at('ports'), ({ name, protocol, appProtocol }, field) => {
    checkFormat(name || undefined, DNS_LABEL, field.at('name'));
    checkProtocol(protocol, field.at('protocol'));
    checkFormat(appProtocol, QUALIFIED_NAME, field.at('appProtocol'));
  });
}

function checkEndpoint({ addresses, hostname, nodeName, hints }: Endpoint, type: string, field: Field): void {
  need(addresses, field.at('addresses'), 'Give at least one address.');
  checkLength(addresses, 100, field.at('addresses'));
  each(addresses, field.at('addresses'), (address, place) => {
    if (type === 'FQDN') checkFormat(address, DOMAIN, place);
    else if (familyOf(address) === type) checkRoutableIp(address, place);
    else place.refuse(`${quote(address)} is not of the type ${quote(type)}`, 'Make a slice for each addressType.');
  });
  checkFormat(hostname, DNS_LABEL, field.at('hostname'));
  checkFormat(nodeName, SUBDOMAIN, field.at('nodeName'));
  const zones = field.at('hints').at('forZones');
  checkLength(hints?.forZones, 8, zones);
  checkDistinct(hints?.forZones, zones, ({ name }) => name, 'name');
  each(hints?.forZones, zones, ({ name }, place) => checkFormat(name, LABEL_VALUE, place.at('name')));
}
