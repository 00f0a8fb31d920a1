// One line for each engine. The name that it is exported under is the value of `delivery.engine`.
export { argo } from './argo';
export { flux } from './flux';
